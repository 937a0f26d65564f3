"""How well debug-error reads real traces, made by planting faults in published projects."""
