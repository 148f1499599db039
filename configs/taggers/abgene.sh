# AbGene's three programs in a row. Each takes the name of a file and prints its result.
set -e
./TestSen "$1" > "$1.tagged"
./TestFP "$1.tagged" > "$1.filtered"
./TestFN "$1.filtered"
