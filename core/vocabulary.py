"""Tables of everyday English, which tell the subject of a question from the words around it."""

from .words import key_words

# Words that belong to asking about code, and not to the thing asked about.
_ASKING = """
according answer app application call called code codebase come config configuration configured correct
current currently declared default defined definition depend dependency describe directory end explain file
find folder get give go handle happen implemented imported include kind know library line listed located look
make mean module name need number package pinned point program project question repo repository require right
say see set someone something source specified summarise summarize support take thing tool two up use used
using value version want way work
"""

# Words that a project may well lack while it has the thing that the question is about.
_UNTELLING = """
able above accept across act actual add again against ago allow almost alone along already although always
among amount another anybody anyone anything apart apply approach architecture area argument around arrive ask
assume avoid away back bad basically became because become begin behave behavior behaviour behind believe
below besides best better between big bigger biggest bit box break brief briefly bring broken bug built c came
care case cause certain change check choose chose chosen clarify class clear come common compare complete
compute consider constant contain continue control cost count cover create css deal decide detail determine
difference different directly done down during earlier earliest early easy either elaborate enough entry ever
every everything everywhere exact example except execute exist expand expect fail far fast feature few figure
finally fine first fit flow follow forget found framework full function functionality gave general given go
goes gone good got great guess had hard heard hello help helpful hey hi high higher highest hit hold html idea
inside instead internally involve issue Java JavaScript javascript job keep kept kick knew known language
large larger largest last late later latest layout lead learn least leave left less level like likely list
little live logic long longer longest lot low lower lowest made main manage matter max maximum may maybe meant
mechanism mention method middle might min minimum miss more most mostly move must near never new newest next
nice Node normal normally nothing now npm off offer often ok okay old older oldest once only open option order
other otherwise out outside over overall overview own parameter part particular pass people per perform
perhaps pick piece place possible prevent probably problem process produce provide purpose put Python quick
quickly quite ran rather reach read really reason receive refer related rely remind responsible result return
role run Rust said same search second seem seen send sent several short shortest simple simpler simply since
sit small smaller smallest somebody somehow somewhere soon sort special specific stand start state stay step
still stop store strategy structure stuff suppose sure system taken talk task thank think third though three
through time today together told too took total treat trigger true try turn type typescript typical under
understand unless until upon usage user usual usually variable very via wait walk well went whatever whenever
whole within without wonder word write written wrong wrote yes yet
"""

ASKING_WORDS = frozenset(key_words(_ASKING))
UNTELLING_WORDS = ASKING_WORDS | frozenset(key_words(_UNTELLING))
# A question with only these words, beside a pasted error, asks why it fails and for nothing else.
_FAILURE = """
bad break cause crash debug diagnose error exception explain fail failure figure fix get give go happen help
idea issue know look make mean miss need next now out problem see sense solve think trace traceback try up
wrong
"""
FAILURE_WORDS = frozenset(key_words(_FAILURE))
# Prose that looks like an identifier.
HOUSEHOLD_NAMES = frozenset(
    {"GiB", "GitHub", "JavaScript", "KiB", "MiB", "Node.js", "PyPI", "TypeScript", "macOS"}
)
