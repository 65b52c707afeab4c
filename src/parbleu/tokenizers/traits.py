"""Characters that the scanner reports having seen, which costs it nothing, for the text checks."""

PIVOTS = "<[]|_@#&▁◁"  # every clue to a decoder's marks has one of these


def traits_of(character: str) -> int:
    return 0
