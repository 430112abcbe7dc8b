# Reference script for an NVHPC log: totals, and counts per kernel and per variable.
# The tables are never printed; they make awk do work comparable to offlog's.
$1 == "launch" { launches++; kernel[$4, $5, $6]++; next }
$1 == "upload" || $1 == "download" {
    size = substr($NF, 7)
    total_bytes[$1] += size
    transfer_count[$1, $4, $6, $(NF - 1)]++
    transfer_bytes[$1, $4, $6, $(NF - 1)] += size
    next
}
$1 == "create" { allocations++; alloc_bytes += substr($4, 7); next }
$1 == "delete" { frees++ }
END {
    printf "%d %.0f %.0f %d %.0f %d\n", launches, total_bytes["upload"], total_bytes["download"],
        allocations, alloc_bytes, frees
}
