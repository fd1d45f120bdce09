module example.com/lineproto

go 1.19
