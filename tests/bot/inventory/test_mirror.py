import pytest

from hodman.inventory import Inventory, Proof
from hodman.runtime import EventBus
from hodman.runtime.faults import FaultLog
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import BlockAck, WindowContents, WindowOpened, WindowSlot, WorldTime

STONE, PLANKS = ItemStack("stone", 10), ItemStack("oak_planks", 64)
HAND, POCKET = 36, 9


class Wire:
    def __init__(self):
        self.inbox = EventBus(FaultLog(float))
        self.inventory = Inventory(self.inbox)
        self.tell(HAND, STONE)
        self.tell(POCKET, PLANKS)

    def tell(self, slot, stack, window=0):
        self.inbox.emit(WindowSlot(window, 0, slot, stack))

    def swap(self):
        self.inventory.expect(POCKET, STONE, 7, Proof.ANY_OTHER_ITEM)
        self.inventory.expect(HAND, PLANKS, 7)

    def seconds(self, count, *, stalled=False):
        for _ in range(count):
            for _ in range(20):
                self.inventory.tick()
            if not stalled:
                self.inbox.emit(WorldTime(0, 0))


@pytest.fixture
def wire():
    wire = Wire()
    wire.seconds(3)
    return wire


def test_an_update_from_before_a_swap_does_not_undo_it(wire):
    wire.swap()
    wire.tell(HAND, STONE.with_count(9))
    assert wire.inventory.held == PLANKS

    wire.tell(POCKET, STONE.with_count(9))
    wire.tell(HAND, PLANKS)
    assert wire.inventory.is_settled
    assert wire.inventory.count("stone") == 9


def test_a_stall_is_not_taken_for_a_refusal(wire):
    wire.swap()
    wire.seconds(20, stalled=True)
    for _ in range(20):
        wire.inbox.emit(WorldTime(0, 0))
    wire.seconds(1, stalled=True)
    assert wire.inventory.held == PLANKS


@pytest.mark.parametrize("is_acknowledged", [True, False])
def test_a_swap_that_the_server_ignored_is_forgotten(wire, is_acknowledged):
    wire.swap()
    if is_acknowledged:
        wire.inbox.emit(BlockAck(7))
    wire.seconds(1 if is_acknowledged else 4)
    assert wire.inventory.held == STONE


@pytest.mark.parametrize(("is_vetoed", "held"), [(False, PLANKS), (True, STONE)])
def test_a_creative_item_stands_unless_the_server_objects(wire, is_vetoed, held):
    wire.inventory.expect(HAND, PLANKS, 7, Proof.SILENCE)
    if is_vetoed:
        wire.tell(HAND, STONE)
    wire.seconds(4)
    assert wire.inventory.held == held


def test_a_window_may_come_without_the_players_slots(wire):
    wire.inbox.emit(WindowOpened(1, "generic_9x6"))
    wire.inbox.emit(WindowContents(1, 0, (None,) * 53 + (STONE,)))
    assert wire.inventory.window.slots == [None] * 53 + [STONE]
    assert (wire.inventory.slots[POCKET], wire.inventory.held) == (PLANKS, STONE)


def test_an_update_for_a_window_that_was_just_closed_still_counts(wire):
    wire.inbox.emit(WindowOpened(1, "generic_9x3"))
    wire.inbox.emit(WindowContents(1, 0, (None,) * 27))
    wire.inventory.note_closed()
    wire.tell(27 + 27, PLANKS, window=1)
    assert wire.inventory.held == PLANKS
