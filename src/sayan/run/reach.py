"""How far into a run a selection reaches."""

from enum import IntEnum


class Reach(IntEnum):
    """Each is done whole, and includes those before it."""

    NONE = 0
    INPUT_LAYER = 1
    STRUCTURAL = 2
    LOGICAL = 3
    CORE = 4
