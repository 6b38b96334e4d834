"""Seeded damage to a file's bytes, of the kinds that editors and transfers do."""

import os

_SNIPPETS = [
    *(bytes([byte]) for byte in b'",;|\t\n\r \\{}[]:-.0x~\x00\x01\x1a\xe9'),
    *(b"\r\n", b'""', b"\xef\xbb\xbf", "é".encode(), "\u2028".encode()),
]


def seeds(count):
    """SAYAN_FUZZ=20 runs twenty times as many."""
    return range(count * int(os.getenv("SAYAN_FUZZ", "1")))


def damaged(content, draw):
    for _ in range(draw.randint(1, 3)):
        place = draw.randint(0, len(content))
        before, after = content[:place], content[place:]
        content = draw.choice(
            [
                before + draw.choice(_SNIPPETS) + after,
                before + draw.choice(_SNIPPETS) + after[1:],
                before + after[draw.randint(1, 8) :],
                before + after.replace(b"\n", b'\n"', 1),
                before + after.replace(b"\n", b'"\n', 1),
                before + after.replace(b"\n", b"\r\n\n"),
                before if draw.random() < 0.3 else before + after,
            ]
        )
    return content
