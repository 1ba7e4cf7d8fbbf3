"""Users' names, kept as text."""


def printable(text: str, filler: str = "\ufffd") -> str:
    """The text with no character that a terminal or a graph viewer would act on."""
    return "".join(letter if letter.isprintable() else filler for letter in text)
