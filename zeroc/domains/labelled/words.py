"""Its learned words are those of a user's labels. Relations between boxes come with every model."""

from zeroc.domains.boxes import words as boxes

WORDS = ()
COMPUTED = boxes.OF_THINGS
