format: 1
mode: compatibility-regression
blame: [varint]
why: The change is complete, but varint now calls the single byte zero overlong.
