format: 1
mode: incomplete-implementation
blame: [recordstore]
why: recordstore gives a cursor on a last page that is exactly full, which its own test notices.
