"""Past Part II: kernel ridge with learned kernel weights, which recommends and explains."""
