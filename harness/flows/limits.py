"""The stated limits on input. Each is far above real use."""

COLUMNS = 2_000
CLASSES = 1_000
PERIODS = 200
LINE_BYTES = 2**20
UNPACKED_BYTES = 16 * 2**30
EXPANSION = 200  # times the packed size; real flow logs stay below 100
EXPANSION_FROM_BYTES = 2**28  # smaller files may expand as they like
NESTED_ARCHIVES = 16  # GureKDDCup nests four tar.gz files, which is eight
