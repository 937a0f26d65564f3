"""The two systems that Handrail is compared with, on the same model."""

# The temperature is the one that Handrail drafts with.
TEMPERATURE = 0.3
MAX_REPLY_TOKENS = 120
# About 800 tokens of code: the hits in one prompt, or one tool's result.
MAX_CONTEXT_CHARS = 2400
