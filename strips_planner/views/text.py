"""Users' names, kept as text."""


def printable(text: str) -> str:
    """With no character that a terminal or a graph viewer would act on."""
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text)
