"""What differs where a release is used: how the logs are written, and which networks are at home."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from harness.errors import InputError
from harness.flows.choices import FileChoices
from harness.release.manifest import Manifest
from harness.schemes.base import Scheme


@dataclass(frozen=True)
class Site:
    """What the user of a release says about their own logs."""

    files: FileChoices = field(default_factory=FileChoices)
    home: Sequence[str] = ()

    def schemes(self, manifest: Manifest) -> dict[str, Scheme]:
        """Return the scheme of each address column of a release, as it applies here."""
        if manifest.own_home and not self.home:
            raise InputError(
                "This release tells hosts at home from those outside, and its maker's home is not the private ranges. "
                "Give the networks of this site with --home."
            )
        if self.home and manifest.scheme != "scope":
            raise InputError(f"--home is for a release under scope, and this one has {manifest.scheme}. Leave it out.")
        return manifest.schemes(self.home)
