"""The guarantee: what counts as a host, what an output may show, and the last search for addresses.

Outputs are safe by what goes into them. `screening` keeps the `copies` of the addresses out of a table and marks its
`rare` values. `guarantee` says how coarse an address value must be, and `placeholders` hides the rest in a study.
`search` looks for spellings of addresses, and is only the last check.
"""
