"""A phone's motion around calls and messages, after Barnes.

A research measure, not a diagnosis.
"""

FOLDERS, PUBLIC = ["anxiety"], False
