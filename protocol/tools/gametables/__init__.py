"""Turns registry packages into the tables in `hodman_protocol.data`."""
