"""Which of a domain's actions nothing serves."""

from collections.abc import Collection

from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.task import Domain


class Coverage:
    """The domain's actions, set against the performers' settings and what each says it can do."""

    def __init__(self, domain: Domain, settings: MonitorSettings) -> None:
        self._actions, self._performers = list(domain.actions), settings.performers
        self._abilities: dict[str, Collection[str]] = {}
        self._told: set[str] = set()

    def hear(self, performer: str, actions: Collection[str]) -> None:
        """Note what a performer can do. No actions means any."""
        self._abilities[performer] = actions

    def faults(self) -> list[str]:
        return [fault for action in self._actions for fault in self._gaps(action)]

    def news(self) -> list[str]:
        """The faults that have arisen since the last call."""
        told, faults = self._told, self.faults()
        self._told = set(faults)
        return [fault for fault in faults if fault not in told]

    def _gaps(self, action: str) -> list[str]:
        """An action's faults. A performer with an `argument` leaves some steps to later ones."""
        given = []
        for each in self._performers:
            if not each.actions or action in each.actions:
                given.append(each.name)
                if not each.argument:
                    break
        if not given:
            return [f"nothing serves '{action}': it is among no performer's actions"]
        return [
            f"nothing serves '{action}': it goes to '{name}', which can only {', '.join(able)}"
            for name in given
            if (able := self._abilities.get(name)) and action not in able
        ]
