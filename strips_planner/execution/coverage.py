"""Which of a domain's actions nothing serves."""

from collections.abc import Collection

from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.task import Action, Domain


class Coverage:
    """The domain's actions, set against the performers' settings and what each says it can do."""

    def __init__(self, domain: Domain, settings: MonitorSettings) -> None:
        self._actions, self._performers = domain.actions.values(), settings.performers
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

    def _gaps(self, action: Action) -> list[str]:
        """An action's faults.

        Which of its steps name a performer's `argument` is known only as they are planned. So one
        that cannot do the action is at fault only if it lists it, or if no other can do it either.
        """
        given, name = [], action.name
        for each in self._performers:
            if name in (each.actions or [name]) and (action.parameters or not each.argument):
                given.append(each)
                if not each.argument:
                    break
        if not given:
            return [f"nothing serves '{name}': it is among no performer's actions"]
        unable = [each for each in given if name not in (self._abilities.get(each.name) or [name])]
        return [
            f"nothing serves '{name}': it goes to '{each.name}', "
            f"which can only {', '.join(self._abilities[each.name])}"
            for each in unable
            if each.actions or unable == given
        ]
