"""Model servers, their clients and model downloads."""
