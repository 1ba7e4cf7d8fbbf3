"""The `reservations` node: the one authority on which arm may go where."""

import strips_planner.msg as msg
from strips_planner.motion.reservations import Reservations
from strips_planner.ros.conversions import convert_cell
from strips_planner.ros.managed import Managed


class ReservationsNode(Managed):
    """`Reservations` on topics: claims in, grants out."""

    def load(self) -> None:
        self._cell = convert_cell.cell(self)

    def start(self) -> None:
        self._reservations = Reservations(self._cell.arms)
        self._grants = self.create_publisher(msg.SpaceGrant, "space_grants", 100)
        self.create_subscription(msg.SpaceClaim, "space_claims", self._on_claim, 100)

    def _on_claim(self, claim: msg.SpaceClaim) -> None:
        self._reservations.receive(convert_cell.from_claim(claim))
        for grant in self._reservations.grants():
            self._grants.publish(msg.SpaceGrant(**vars(grant)))
