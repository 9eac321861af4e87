package numberfile_test

import (
	"fmt"
	"strings"
	"testing"

	"tronco/internal/connector/numberfile"
	"tronco/internal/platform/table"
)

func TestAFileIsReadAsPeopleSaveIt(t *testing.T) {
	const hundred = "+551140000000..+551140000099 Santos;"
	for content, want := range map[string]string{
		"first,last,city\n1140000000,1140000099,Santos":                                                   hundred,
		"Faixas de 2027\n\nNúmero inicial;Número final;Município\r\n(11) 4000-0000;(11) 4000-0099;Santos": hundred,
		"DDD;Início;Fim;Cidade\n11;4000-0000;4000-0099;Santos":                                            hundred,
		"ddd,faixa,cidade\n11,4000-0000 a 0099,Santos":                                                    hundred,
		"number,quantity,city\n+551140000000,100,Santos":                                                  hundred,
		"number\n1140000000\nnumber\n0800 123 0000":                                                       "+551140000000..+551140000000 ;+558001230000..+558001230000 ;",

		"":                                                "file: the header needs a column number",
		"1140000000\n1140000001":                          "file: the header needs a column number",
		"first,limit\n1140000000,x":                       "file: the header needs a column number",
		"number,did\n1,2":                                 "more than one column for number",
		"number,limit\n1140000000,1140000099":             `line 2: "1140000099" is in a column that is not read`,
		"number\n1140000000\n40000001":                    `line 3: "40000001" is not a Brazilian number`,
		"number\n5.51114E+11":                             "has lost digits",
		"first,last\n1140000099,1140000000":               "before its start",
		"first,last,quantity\n1140000000,1140000099,99":   "the range has 100 numbers, and its quantity says 99",
		"number,quarantine_days\n1140000000,-1":           "quarantine_days: must be between 0 and 730",
		"number,city\n\"1140000000;1140000001\",Santos\n": "is not a Brazilian number",
	} {
		file, err := table.Spool("the file", strings.NewReader(content))
		if err != nil {
			t.Fatal(err)
		}
		blocks, err := numberfile.Read(file)
		got := ""
		for _, b := range blocks {
			got += fmt.Sprintf("%s..%s %s;", b.First, b.Last, b.City)
		}
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && got != want {
			t.Errorf("%q gives %q and %v, want %q", content, got, err, want)
		}
		if err := file.Close(); err != nil {
			t.Error(err)
		}
	}
}
