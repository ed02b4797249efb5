#!/usr/bin/env bash
# Runs reduce.sql on DuckDB, or on Spark 4 in local mode, and writes a folder of
# Parquet files that `mtcause analyze FOLDER` reads.
set -euo pipefail

usage="usage: reduce.sh duckdb|spark counted|sampled LOG FOLDER"
[[ $# == 4 && $1 =~ ^(duckdb|spark)$ && $2 =~ ^(counted|sampled)$ ]] || { echo "$usage" >&2; exit 2; }
engine=$1 view=$2 log=$3 folder=$4
# Spark would delete what the folder holds.
[[ ! -e $folder ]] || { echo "reduce.sh: $folder exists; name a new folder" >&2; exit 2; }
[[ $log$folder != *[\'\\]* ]] || { echo "reduce.sh: a path holds a quote or a backslash; rename it" >&2; exit 2; }
recipe=$(<"$(dirname "$0")/reduce.sql")
is_case="components IS NOT NULL OR invariants IS NOT NULL"
refusal="the recipe takes only case lines, which hold components or invariants"

# Times are cut to the day, so that rows can be equal. A build number keeps 10 digits.
if [[ $engine == duckdb ]]; then
  duckdb -bail -c "
    CREATE TEMPORARY VIEW cases AS
    SELECT \"case\" AS id, input, left(time, 10) AS time, count, factors, components, after, invariants
    FROM read_ndjson('$log', columns = {'case': 'VARCHAR', input: 'VARCHAR', time: 'VARCHAR', count: 'BIGINT',
                                        factors: 'JSON', components: 'JSON', after: 'JSON', invariants: 'JSON'})
    WHERE CASE WHEN $is_case THEN true ELSE error('$refusal') END;
    $recipe
    COPY $view TO '$folder' (FORMAT parquet, PER_THREAD_OUTPUT);"
else
  SPARK_LOCAL_IP=127.0.0.1 spark-sql --silent --master 'local[*]' \
    --conf spark.ui.enabled=false --conf spark.sql.catalogImplementation=in-memory -e "
    CREATE TEMPORARY VIEW lines (\`case\` STRING, input STRING, time STRING, count BIGINT,
                                 factors STRING, components STRING, after STRING, invariants STRING)
    USING json OPTIONS (path '$log', mode 'FAILFAST');
    CREATE TEMPORARY VIEW cases AS
    SELECT \`case\` AS id, input, left(time, 10) AS time, count, factors, components, after, invariants
    FROM lines
    WHERE CASE WHEN $is_case THEN true ELSE raise_error('$refusal') END;
    $recipe
    INSERT OVERWRITE DIRECTORY '$folder' USING parquet SELECT * FROM $view;"
fi
