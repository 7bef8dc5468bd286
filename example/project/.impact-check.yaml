rebuild: {warn: 75%}
growth: {fail: 10%}
