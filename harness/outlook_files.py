"""Outlook's `.msg` and `winmail.dat` for tests, written from MS-CFB, MS-OXMSG and MS-OXTNEF."""

import struct

END, NONE = 0xFFFFFFFE, 0xFFFFFFFF


def texts(**properties):
    """Streams for properties, each named as `p` and its number."""
    return {
        f"__substg1.0_{name[1:]}{'001F' if isinstance(value, str) else '0102'}": (
            value.encode("utf_16_le") if isinstance(value, str) else value
        )
        for name, value in properties.items()
    }


def compound_file(tree):
    """A compound file of up to 60 kB. A dict is a storage, and bytes under 4,096 are a stream."""
    entries, small, chains = [["Root Entry", 5, NONE, NONE, END, 0]], bytearray(), []

    def add(storage, parent):
        before = None
        for name in sorted(storage, key=lambda each: (len(each), each.upper())):
            entries.append(entry := [name, 1 if isinstance(storage[name], dict) else 2, NONE, NONE, END, 0])
            (before or parent)[2 if before else 3], before = len(entries) - 1, entry
            if entry[1] == 1:
                add(storage[name], entry)
            elif data := storage[name]:
                entry[4:] = len(chains), len(data)
                chains.extend([*range(len(chains) + 1, len(chains) + (len(data) + 63) // 64), END])
                small.extend(data + bytes(-len(data) % 64))

    def place(data):
        start = len(table)
        table.extend([*range(start + 1, start + (len(data) + 511) // 512), END])
        sectors.extend(data + bytes(-len(data) % 512))
        return start

    def numbers(values):
        return struct.pack(f"<{len(values)}I", *values) + b"\xff" * (-4 * len(values) % 512)

    add(tree, entries[0])
    table, sectors = [0xFFFFFFFD], bytearray()
    entries[0][4:] = place(small), len(small)
    chains_at = place(numbers(chains))
    listed = b"".join(
        struct.pack("<64sHBBIII36xIQ", name.encode("utf_16_le"), 2 * len(name) + 2, kind, 1, NONE, *rest)
        for name, kind, *rest in entries
    )
    layout = (0, 1, place(listed), 0, 4096, chains_at, (len(chains) + 127) // 128, END, 0, 0)
    head = struct.pack("<8s16x5H6x10I", bytes.fromhex("d0cf11e0a1b11ae1"), 0x3E, 3, 0xFFFE, 9, 6, *layout)
    return head.ljust(512, b"\xff") + numbers(table) + sectors


def winmail(rtf=b"", **files):
    def attribute(level, kind, data):
        return struct.pack("<BII", level, kind, len(data)) + data + struct.pack("<H", sum(data) % 65536)

    def one_property(tag, value):
        return struct.pack("<4I", 1, tag, 1, len(value)) + value + bytes(-len(value) % 4)

    data = b"\x78\x9f\x3e\x22\1\0" + (attribute(1, 0x69003, one_property(0x10090102, rtf)) if rtf else b"")
    for name, content in files.items():
        data += attribute(2, 0x69002, bytes(14)) + attribute(2, 0x18010, b"SHORT~1\0") + attribute(2, 0x6800F, content)
        data += attribute(2, 0x69005, one_property(0x3707001F, f"{name}\0".encode("utf_16_le")))
    return data
