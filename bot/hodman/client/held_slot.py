"""Tells the server which slot is held when a game client would: whenever it changes, and only then."""

from hodman.body.context import Context
from hodman.runtime import Phase
from hodman_protocol.messages import JoinGame, Message, Respawn, SelectSlot


class HeldSlot:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._told = 0
        context.on_message(JoinGame, self._join)
        context.on_message(Respawn, self._respawn)
        context.runtime.every_tick(Phase.EVENTS, self._keep_told)

    def lets_out(self, message: Message) -> bool:
        """False for a choice of the slot that was last chosen, which an anti-cheat would flag."""
        if not isinstance(message, SelectSlot):
            return True
        is_change, self._told = message.slot != self._told, message.slot
        return is_change

    def _join(self, _join: JoinGame) -> None:
        self._told = 0

    def _respawn(self, _respawn: Respawn) -> None:
        # After a death vanilla goes back to the first slot, and does not say so. After a portal it does.
        self._context.inventory.selected = 0

    def _keep_told(self) -> None:
        me, selected = self._context.me, self._context.inventory.selected
        if me.driven:
            self._told = selected
        elif me.in_world and selected != self._told:
            self._context.send(SelectSlot(selected))
