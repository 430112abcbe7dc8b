# Reference script for an LLVM log: totals, and counts per kernel and per variable.
# The tables are never printed; they make awk do work comparable to offlog's.
$5 == "Launching" { launches++; kernel[$7]++; next }
$NF == "arguments:" { location = $(NF - 3); next }
$5 == "Copying" {
    size = substr($13, 6)
    total_bytes[$8] += size
    transfer_count[$8, $14, location]++
    transfer_bytes[$8, $14, location] += size
    next
}
$5 == "Creating" { allocations++; alloc_bytes += substr($0, index($0, "Size=") + 5, 20); next }
$5 == "Removing" { frees++ }
END {
    printf "%d %.0f %.0f %d %.0f %d\n", launches, total_bytes["host"], total_bytes["device"],
        allocations, alloc_bytes, frees
}
