<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc>
      <titleStmt><title>Pismo</title></titleStmt>
      <publicationStmt><p>An example for hybridtag's manual.</p></publicationStmt>
      <sourceDesc><p>Model-written.</p></sourceDesc>
    </fileDesc>
  </teiHeader>
  <text xml:lang="sr">
    <body>
      <p><persName>Milica</persName> je stigla u <hi>Novi Sad</hi>.<note>Dopisano olovkom.</note></p>
    </body>
  </text>
</TEI>
