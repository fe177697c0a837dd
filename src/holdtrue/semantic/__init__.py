"""The optional models: setting them up, and keeping embeddings in step with the store."""
