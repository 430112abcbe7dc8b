# Reference script for a Cray log: totals, and counts per kernel and per variable.
# The tables are never printed; they make awk do work comparable to offlog's.
$1 != "ACC:" { next }
$3 == "kernel" && ($2 == "Execute" || $2 == "Start") { launches++; kernel[$4]++; next }
$2 == "Transfer" && $4 == "items" { h2d += $7; d2h += $11; transfer_bytes[$NF] += $7 + $11; next }
$2 == "Start" && $3 == "transfer" { location = $NF; next }
$2 == "End" && $3 == "transfer" { h2d += $6; d2h += $10; next }
$2 == "Simple" { name = $5; size = substr($(NF - 1), 2); next }
$2 == "total" { size = substr($4, 6); next }
$2 == "remove" || ($2 == "flags:" && $NF == "FREE") { frees++; next }
$2 == "copy" && $4 == "to" {
    transfer_count[name, location, $3]++
    transfer_bytes[name, location, $3] += size
    next
}
$NF == "bytes)" {
    size = substr($(NF - 1), 2)
    if ($2 ~ /^allocate/) { allocations++; alloc_bytes += size }
    if (index($0, "copy to ")) {
        transfer_count[$(NF - 2), location, $2]++
        transfer_bytes[$(NF - 2), location, $2] += size
    }
    if (index($0, " free ")) frees++
}
END { printf "%d %.0f %.0f %d %.0f %d\n", launches, h2d, d2h, allocations, alloc_bytes, frees }
