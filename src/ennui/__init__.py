"""Does a model of boredom work on people it has never seen?"""
