"""The utterance view: everything that is known of a recording, on one time axis."""
