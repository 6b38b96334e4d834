"""The variables that the marts read, each declared once with its description."""

from sayan.strict import Strict


class MartVariables(Strict):
    pass
