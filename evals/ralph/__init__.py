"""Ralph alone: how many planted faults its checks catch, and how many right drafts they reject."""
