"""The command tree that a player is sent. Only the whispers' arguments are spelled out."""

from functools import cache

from hodman_protocol.messages import CommandNode, CommandTree

WHISPERS = ("msg", "tell", "w")
FOR_OPERATORS = (
    *("bossbar", "data", "fill", "forceload", "gamemode", "gamerule", "give"),
    *("kill", "particle", "setblock", "summon", "teleport", "tp"),
)


@cache
def command_tree(*, op: bool, whispers: bool) -> CommandTree:
    nodes = [
        CommandNode("message", "message", executable=True),
        CommandNode("targets", "entity", children=(0,)),
        CommandNode("arguments", "brigadier:string", executable=True),
    ]
    first = len(nodes)
    if whispers:
        nodes.append(CommandNode(WHISPERS[0], children=(1,)))
        nodes += [CommandNode(alias, redirect=first) for alias in WHISPERS[1:]]
    nodes.append(CommandNode("list", executable=True))
    if op:
        nodes += [CommandNode(name, children=(2,)) for name in FOR_OPERATORS]
    return CommandTree((*nodes, CommandNode(None, children=tuple(range(first, len(nodes))))), root=len(nodes))
