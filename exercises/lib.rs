//! Empty: asking cargo for it builds the libraries that exercises use, and nothing else.
