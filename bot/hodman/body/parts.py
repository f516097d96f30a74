"""The legs, the hands and the rest, made once a bot."""

from hodman.body.context import Context
from hodman.body.hands import Hands
from hodman.body.items import Items
from hodman.body.legs import Legs
from hodman.body.windows import Windows


class Parts:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.items = Items(context)
        self.hands = Hands(context, self.items)
        self.legs = Legs(context)
        self.windows = Windows(context, self.hands, self.legs)
        self.legs.use_block = self.hands.use

    def reset(self) -> None:
        for part in (self.windows, self.legs, self.hands, self.items):
            part.reset()
