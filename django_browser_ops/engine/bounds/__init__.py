"""Cut result data down to its byte budget, at places where it still makes sense."""

from django_browser_ops.engine.bounds.extraction import fit_extraction
from django_browser_ops.engine.bounds.inspection import fit_inspection

__all__ = ["fit_extraction", "fit_inspection"]
