"""One package with everything that is known about its dependencies."""

from dataclasses import dataclass

from ..project.package import Declaration, Package
from .imported import Imported
from .releases import Release, Releases


@dataclass(frozen=True)
class PackageState:
    package: Package
    installed: Releases | None
    locked: Releases | None
    imported: Imported

    def release(self, name: str) -> Release | None:
        found = (releases.find(name) for releases in (self.installed, self.locked) if releases)
        return next(filter(None, found), None)

    def declarations(self) -> list[tuple[str, Declaration]]:
        """Each with its key, leaving out the package itself, which an extra may name."""
        keyed = [(self.package.key(one.name), one) for one in self.package.declarations]
        own = self.package.key(self.package.name)
        return [(name, one) for name, one in keyed if name != own]
