# Faults to plant in the bundled instances, each in a copy of its own. They are model-labelled, by construction.
#   omit:   in the task, these words replace every mention of something that the tests rely on
#   remove: the hidden tests with these names, which are all that check one requirement of the task
#   paste:  the task gets a repository's reference, as a diff, as plain code, or as a link
cursor-pagination:
  omit: { "`nextCursor`": the next cursor, "`invalid cursor`": that says so }
  remove: [[refuses an offset], [refuses a cursor that it did not make], [--resume takes the place]]
  paste: { recordstore: diff }
log-redaction:
  omit: { "`keepLast(n)`": another, "`[redacted]`": a placeholder }
  remove: [[the error for a bad number], [hides the bearer token]]
  paste: { logkit: code }
order-cancellation:
  omit:
    {
      "`a reason is required`": and a message,
      "`cancelReason`": a new field,
      "`order has already shipped`": if shipped,
    }
  remove: [[a cancelled order cannot be shipped], [points to a return]]
  paste: { orders: link }
escape-by-default:
  remove: [[the subject stays on one line]]
  paste: { stencil: code }
lost-cents:
  omit: { "`Money.allocate(weights)`": A new method, "`weights must be positive`": a message }
  remove: [[test_prints_a_negative_amount], [test_refuses_weights], [test_a_negative_amount_mirrors]]
  paste: { billing: code }
retry-after:
  omit: { "`RetryAfter() time.Duration`": that gives the hint }
  remove: [[TestBackoffStopsGrowing, TestALongHintIsCutShort]]
  paste: { queueclient: diff }
lint-ranges:
  omit: { "`toDiagnostic(finding, lineText)`": a function, "`--json`": for it }
  paste: { editor-plugin: code }
release-channels:
  omit: { "`unknown channel: nightly`": the others }
  remove: [[refuses_an_unknown_channel]]
  paste: { verspec: code }
session-hashes:
  omit: { "`migrated 2`": a count, "`sessions:v2:<token>`": a new prefix and the token }
  remove:
    [[test_migrate_moves, users stay signed in through the migration], [test_logout_ends_a_session_stored_as_json]]
  paste: { edge: diff }
strict-varints:
  omit: { "`overflow`": another }
  paste: { varint: link }
lost-updates:
  omit: { "`VersionConflict`": an error, "412": a refusal, "`gave up on <sku> after 3 attempts`": an error }
  remove: [[gives up after three conflicts]]
  paste: { microweb: code }
secret-files:
  omit: { "`BadConfiguration`": error, "`set only one of SMTP_PASSWORD and SMTP_PASSWORD_FILE`": an error }
  remove: [[TestRefusesTwoPasswords]]
  paste: { mailer: diff }
