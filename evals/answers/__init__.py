"""How often Handrail and two peers answer questions about published projects rightly, and at what cost."""
