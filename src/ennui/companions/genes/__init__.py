"""Which gene drives which, from replicated time courses, after John and colleagues."""

FOLDERS, PUBLIC = ["genes"], True
