"""What differs where a release is used: how the logs are written and named, and which networks are at home."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from harness.errors import InputError, suggest
from harness.flows.choices import FileChoices, Labels, name_key
from harness.releases.manifest import Manifest
from harness.schemes.base import Scheme


@dataclass(frozen=True)
class Site:
    """What the user of a release says about their own logs."""

    files: FileChoices = field(default_factory=FileChoices)
    home: Sequence[str] = ()
    names: Sequence[str] = ()  # each written OURS=THEIRS, with the release's name of a column first
    copied: Sequence[str] = ()  # the columns to copy into the predictions
    labels: Labels = field(default_factory=Labels)

    def check(self, manifest: Manifest) -> None:
        """Refuse what does not fit a release, before any work."""
        self.schemes(manifest)
        self.names_in_log(manifest)

    def schemes(self, manifest: Manifest) -> dict[str, Scheme]:
        """Return the scheme of each address column of a release, as it applies here."""
        if manifest.own_home and not self.home:
            raise InputError(
                "This release tells hosts at home from those outside, and its maker's home is not the private ranges. "
                "Give the networks of this site with --home."
            )
        if self.home and manifest.scheme not in ("scope", "drop"):  # whoever asked for --portable may have either
            raise InputError(f"--home is for a release under scope, and this one has {manifest.scheme}. Leave it out.")
        return manifest.schemes(self.home)

    def names_in_log(self, manifest: Manifest) -> dict[str, str]:
        """Return the log's name for each of the release's columns that it names otherwise."""
        known = [*(column.name for column in manifest.columns), *manifest.joined_ports.values()]
        ours_by_key = {name_key(name): name for name in known}
        names = {}
        for pair in self.names:
            ours, equals, theirs = pair.partition("=")
            if not equals:
                raise InputError(f"--column {pair}: write the release's name, then =, then the log's name.")
            if name_key(ours) not in ours_by_key and name_key(theirs) in ours_by_key:  # it can only be meant so
                ours, theirs = theirs, ours
            if name_key(ours) not in ours_by_key:
                raise InputError(f"--column {pair}: the release has no column '{ours}'. {suggest(ours, known)}")
            names[ours_by_key[name_key(ours)]] = theirs.strip()
        return names
