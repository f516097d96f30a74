"""Captures of a client's connection, without its secrets, and a connector that plays one back."""

from hodman_protocol.recording.files import Captured, Mark, Recording, RecordingError, read_recording
from hodman_protocol.recording.playback import Playback
from hodman_protocol.recording.recorder import Recorder

__all__ = ["Captured", "Mark", "Playback", "Recorder", "Recording", "RecordingError", "read_recording"]
