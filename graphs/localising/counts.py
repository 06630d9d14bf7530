"""A number with its noun, for stored English. Its pattern in `zh.toml` spells the noun as `claim(s)`."""


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
