"""Words in any language: tokens, stems, inflections, spellings and frequencies."""
