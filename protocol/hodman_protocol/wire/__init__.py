"""Bytes and nothing else: framing, the cipher, NBT, palettes and the packet codec. No I/O."""
