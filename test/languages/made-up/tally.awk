$1 == "expect" {
  tests++
  if (value[$2] == $4) print "ok " tests " - " $2
  else print "not ok " tests " - " $2
}
$2 == "=" {
  sum = 0
  for (at = 3; at <= NF; at += 2) sum += $at ~ /^[0-9]+$/ ? $at : value[$at]
  value[$1] = sum
}
END { print "1.." tests + 0 }
