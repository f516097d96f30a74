"""One module a file format. Each turns NBT into a `Layout`, whose cells are not yet unpacked."""
