"""The page: one more client of the chat commands and the job queue, served from the bot's own reactor."""

from hodman_features.web.page import Page as Page
