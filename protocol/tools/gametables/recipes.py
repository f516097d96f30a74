"""The table of recipes."""

from __future__ import annotations

from typing import Any

from gametables.sources import Sources


def recipe_table(sources: Sources) -> dict[str, Any]:
    names = {item["id"]: item["name"] for item in sources.prismarine("items")}
    choices: dict[tuple[str, ...], int] = {}
    recipes: dict[str, list[Any]] = {}
    for rows in sources.prismarine("recipes").values():
        for row in rows:
            shape = row.get("inShape")
            slots = [slot for line in shape for slot in line] if shape else row["ingredients"]
            numbers = [
                0 if slot is None else choices.setdefault((names[slot],), len(choices) + 1) for slot in slots
            ]
            recipes.setdefault(names[row["result"]["id"]], []).append(
                ["crafting", row["result"]["count"], len(shape[0]) if shape else 0, numbers]
            )
    return {"choices": list(choices), "recipes": recipes}
