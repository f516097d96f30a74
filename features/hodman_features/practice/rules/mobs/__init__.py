"""The living world: mobs that spawn, wander and hunt."""
