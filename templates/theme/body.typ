$numbering.typ()$
$definitions.typ()$
#import "theme.typ": *
$for(header-includes)$
$header-includes$
$endfor$

$body$
