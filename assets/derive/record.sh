# record RESULTS ROUNDS CASES BLOCKS calls case_0, case_1 and so on, round by round, and lets each print BLOCKS at most.
# The folder RESULTS gets N.output for each case, and N.dropped for one that fails or varies.
record() {
  for round in $(seq "$2"); do
    for at in $(seq 0 $(($3 - 1))); do
      [ ! -e "$1/$at.dropped" ] || continue
      (ulimit -f "$4"; "case_$at" >output 2>log)
      status=$?
      if [ $status != 0 ]; then echo "it ended with status $status: $(tail -n 1 log | tr -d '\0')" >"$1/$at.dropped"
      elif [ "$round" = 1 ]; then base64 <output >"$1/$at.output"; mv output "first-$at"
      elif ! cmp -s output "first-$at"; then echo "its output varies" >"$1/$at.dropped"
      fi
    done
    # So that output that tells the time in seconds is seen to vary.
    [ "$round" != 1 ] || sleep 1
  done
}
